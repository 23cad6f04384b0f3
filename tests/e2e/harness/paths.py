import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("JSPIKE_BUILD", ROOT / "build")).resolve()
JSPIKE = BUILD / "jspike"
AGENT = BUILD / "libjspike.so"
WORKLOADS = BUILD / "workloads"
