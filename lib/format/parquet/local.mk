lib_libcore_la_SOURCES += lib/format/parquet/spec.h
