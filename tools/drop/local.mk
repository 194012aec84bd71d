bin_PROGRAMS += tools/ms-drop
tools_ms_drop_SOURCES = tools/drop/main.c
