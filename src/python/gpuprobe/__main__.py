"""python -m gpuprobe, for an environment whose scripts are not on PATH."""

import subprocess
import sys

from ._executable import executable

sys.exit(subprocess.call([executable(), *sys.argv[1:]]))
