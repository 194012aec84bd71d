include lib/format/parquet/local.mk
include lib/format/parquet/write/local.mk
include lib/format/text/local.mk
include lib/format/csv/local.mk
include lib/format/json/local.mk
include lib/format/log/local.mk
include lib/format/avro/local.mk

lib_libcore_la_SOURCES += lib/format/codec.c lib/format/codec.h
lib_libcore_la_SOURCES += lib/format/snappy.c lib/format/snappy.h
