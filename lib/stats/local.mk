lib_libcore_la_SOURCES += lib/stats/summary.c lib/stats/summary.h
