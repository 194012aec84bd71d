import os
import signal

import pytest

pytest.register_assert_rewrite("harness")
os.environ.pop("MS_STORE", None)
# A shell's background job ignores SIGINT, and the tools would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
