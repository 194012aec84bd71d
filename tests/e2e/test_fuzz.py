"""Replays the fuzz targets' seeds, and the inputs that once broke them."""

import subprocess
import sys

from harness import BUILD, SOURCE

sys.path.append(str(SOURCE / "tests/fuzz"))
import seeds  # noqa: E402


def test_seeds_are_accepted_and_past_findings_stay_mended(tmp_path):
    seeds.write_all(tmp_path)
    for target in sorted(tmp_path.iterdir()):
        inputs = sorted(target.iterdir())
        replay = [BUILD / "tests/fuzz/replay", target.name, *inputs]
        result = subprocess.run(replay, capture_output=True, text=True, timeout=300, check=False)
        assert (result.returncode, result.stderr) == (0, ""), result.stdout[-300:]
        errors = dict(line.split("\t") for line in result.stdout.split("\n")[:-1])
        assert len(errors) == len(inputs)
        # A seed that is refused would lead the search nowhere.
        assert not {path: error for path, error in errors.items() if error and "/seed-" in path}
