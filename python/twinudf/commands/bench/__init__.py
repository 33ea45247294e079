"""`twinudf bench`: twinudf beside its peers, in one run, with the answers checked."""

from twinudf.extras import require

require("twinudf bench", "bench")
