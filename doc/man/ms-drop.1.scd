ms-drop(1) "metastore-tools"

# NAME

ms-drop - remove the metadata of a table of files

# SYNOPSIS

*ms-drop* [_OPTION_]... _ROOT_...

# DESCRIPTION

*ms-drop* removes what *ms-analyze*(1) recorded, with its history and remembered
options. It never removes a data file. A drop is a commit like any other, so it
is safe while writers and readers run. It leaves a nearly empty store behind.

# OPTIONS

*--if-exists*
	A table without metadata is no error.

*--purge*
	Also remove the emptied store. This is safe only while no writer runs.

*--statistics*
	Remove only the distinct counts, widths and histograms, and remember not to
	collect them.

*--keep* _N_
	Only shorten the history to _N_ snapshots, and the pinned ones.

*--unpin* _N_
	Only let snapshot _N_ expire again.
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
