lib_libcore_la_SOURCES += lib/api/table.c lib/api/table.h
lib_libcore_la_SOURCES += lib/api/prune.c

lib_LTLIBRARIES = lib/libmetastore.la
lib_libmetastore_la_SOURCES =
lib_libmetastore_la_LIBADD = lib/libcore.la
# current:revision:age. Adding a function raises current and age, and keeps the soname. The regex
# hides what the toolchain adds; of our own names, only those marked MS_API are visible at all.
lib_libmetastore_la_LDFLAGS = -version-info 1:0:0 -export-symbols-regex '^ms_'

pkgconfig_DATA = lib/api/metastore.pc
EXTRA_DIST += doc/example.c
