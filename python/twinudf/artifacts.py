"""The jars, the native library and its header, which the build puts in this package."""

from pathlib import Path

from twinudf.errors import SetupError

FRAME_HEADER = "twinudf_frame.hpp"

_FOLDER = Path(__file__).with_name("lib")
_WITH_CUDA = "Install the Linux wheel, or install from source with TWINUDF_BUILD=full."


def jar_path(*, rapids: bool = False) -> str:
    """The jar to pass to `--jars`: with `rapids`, the one for sessions that have the plugin."""
    if rapids:
        return _find("twinudf-rapids.jar", _WITH_CUDA)
    return _find("twinudf-cpu.jar", "Install it with pip, which builds the jars.")


def library_path() -> str:
    return _find("libtwinudf.so", "Install it with pip, which builds the library.")


def frame_header() -> str:
    """The text of the header that the library shares with the kernels of compiled UDFs."""
    from importlib.resources import files  # the package may be in a zip

    header = files("twinudf").joinpath("lib").joinpath(FRAME_HEADER)
    if not header.is_file():
        raise SetupError(f"This copy of twinudf has no {FRAME_HEADER}. Install it with pip.")
    return header.read_text("utf-8")


def _find(name: str, fix: str) -> str:
    if not (_FOLDER / name).is_file():
        raise SetupError(f"This copy of twinudf has no {name}. {fix}")
    return str(_FOLDER / name)
