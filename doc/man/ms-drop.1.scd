ms-drop(1) "metastore-tools"

# NAME

ms-drop - remove the metadata of a table of files

# SYNOPSIS

*ms-drop* [_OPTION_]... _ROOT_...

# DESCRIPTION

*ms-drop* removes what *ms-analyze*(1) recorded, with its history and remembered
options. It never removes a data file. A drop is a commit like any other, so it
is safe while writers and readers run. It leaves a nearly empty store behind.

*--statistics*, *--keep* and *--unpin* leave the table, and may be combined. They
commit a new snapshot of the same files, unless there is nothing to remove, and
read no data.

*--json* prints one object a table, with _location_, _changed_, _snapshot_ (null
once the table has gone), _snapshots_kept_ and _snapshots_removed_.

# OPTIONS

*--if-exists*
	A table without metadata is no error.

*--purge*
	Also remove the emptied store. This is safe only while no writer runs.

*--statistics*
	Remove only the distinct counts, widths and histograms, and remember not to
	collect them. Older snapshots have theirs until they expire; add *--keep 1*
	to free the space now.

*--keep* _N_
	Only shorten the history to _N_ snapshots, the new one among them, and the
	pinned ones. This is not remembered.

*--unpin* _N_
	Only let snapshot _N_ expire again.

*--retries* _N_
	Attempts to commit before exit status 75. The default is the table's, as
	*ms-analyze* remembers it.

*--single-writer*
	Promise that no other writer runs, where the file system has no safe way to
	publish a commit. The table's remembered promise counts too.
; include common

# EXIT STATUS

*0*
	Done.

*1*
	Failed, or there is no metadata.

*2*
	A bad option.

*75*
	Try again: too many rival writers, or the commit's outcome is unknown.

# EXAMPLES

```
ms-drop sales
ms-drop --keep 2 sales
ms-drop --if-exists --purge sales
```

# SEE ALSO

*ms-analyze*(1), *ms-show*(1)
