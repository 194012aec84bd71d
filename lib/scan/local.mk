lib_libcore_la_SOURCES += lib/scan/expr.h
lib_libcore_la_SOURCES += lib/scan/lexer.h
lib_libcore_la_SOURCES += lib/scan/predicate.h
lib_libcore_la_SOURCES += lib/scan/render.h
lib_libcore_la_SOURCES += lib/scan/scan.h
