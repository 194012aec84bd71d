# spark-submit knows a Python program by its suffix.
dist_bin_SCRIPTS = tools/spark/ms-spark.py

install-exec-hook:
	ln -sf ms-spark.py '$(DESTDIR)$(bindir)/ms-spark'

uninstall-hook:
	rm -f '$(DESTDIR)$(bindir)/ms-spark'
