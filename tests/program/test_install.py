import os
import subprocess

from helpers import BUILD, CACHE, ROOT, TOOLS


def test_the_example_builds_against_the_installed_library_and_labels_clouds(segmenter, tmp_path):
    def run(*command):
        env = os.environ | {"POINTVEIL_CACHE": CACHE.name, "PATH": f"{TOOLS}:{os.environ['PATH']}"}
        done = subprocess.run(
            list(map(str, command)), cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("cmake", "--install", BUILD, "--prefix", "prefix")
    assert run("prefix/bin/pointveil", "--version").startswith("pointveil")
    assert (
        str(ROOT)
        not in (tmp_path / "prefix/lib/cmake/pointveil/pointveilTargets.cmake").read_text()
    )
    search = f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'};{TOOLS.parent}"
    run("cmake", "-G", "Ninja", "-S", ROOT / "examples/label", "-B", "build", search)
    run("cmake", "--build", "build")

    counts = [int(line.split()[-2]) for line in run("build/label", segmenter).splitlines()]
    for ground, trees, roofs in (counts[:3], counts[3:]):  # the roof is 9% of the yard
        assert ground + trees + roofs == 4000 and ground > 3400 and trees + roofs > 50
