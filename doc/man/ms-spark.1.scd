ms-spark(1) "metastore-tools"

# NAME

ms-spark - run ms-analyze on a Spark cluster

# SYNOPSIS

*spark-submit* [_SPARK-OPTION_]... *ms-spark* [_OPTION_]... _ROOT_

# DESCRIPTION

*ms-spark* is a PySpark program that spreads an analysis over Spark's executors.
The driver plans the tasks, the executors read the files, and the driver commits
one snapshot. Lost and repeated tasks do no harm.

Every executor needs *ms-analyze*(1) installed, and must see _ROOT_ at the same path.

# OPTIONS

It takes the table options of *ms-analyze*(1), and passes them on.

# EXIT STATUS

That of *ms-analyze*(1).

# SEE ALSO

*ms-analyze*(1), *ms-show*(1)
