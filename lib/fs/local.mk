lib_libcore_la_SOURCES += lib/fs/file.c lib/fs/file.h
lib_libcore_la_SOURCES += lib/fs/posix.c lib/fs/fs.h
