import os

import pytest

pytest.register_assert_rewrite("harness")
os.environ.pop("MS_STORE", None)
