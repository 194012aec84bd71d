lib_libcore_la_SOURCES += lib/format/avro/container.c lib/format/avro/container.h
