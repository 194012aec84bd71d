bin_PROGRAMS += tools/ms-scan
tools_ms_scan_SOURCES = tools/scan/main.c tools/scan/print.h
tools_ms_scan_SOURCES += tools/scan/explain.c tools/scan/rows.c
