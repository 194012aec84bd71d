bin_PROGRAMS += tools/ms-ctas
tools_ms_ctas_SOURCES = tools/ctas/main.c
