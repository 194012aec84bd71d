lib_libcore_la_SOURCES += lib/inspect/column.c lib/inspect/column.h
lib_libcore_la_SOURCES += lib/inspect/diff.c lib/inspect/diff.h
lib_libcore_la_SOURCES += lib/inspect/histogram.c lib/inspect/histogram.h
lib_libcore_la_SOURCES += lib/inspect/parts.c lib/inspect/parts.h
lib_libcore_la_SOURCES += lib/inspect/subset.c lib/inspect/subset.h
lib_libcore_la_SOURCES += lib/inspect/walk.c lib/inspect/walk.h
