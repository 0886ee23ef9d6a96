"""Curves of a training run, in a notebook or a file."""

import importlib.util
import io
import os
import sys
from typing import Any

from paddle.errors import UserError
from paddle.log import logger
from paddle.outputs import write_output
from paddle.python2.strings import as_unicode

__all__ = ["Ploter"]


class Ploter:
    """A curve for each title. With DISABLE_PLOT=True in the environment it draws nothing."""

    def __init__(self, *titles: str) -> None:
        self._curves: dict[str, list[tuple[float, float]]] = {title: [] for title in titles}
        self._is_disabled = os.environ.get("DISABLE_PLOT") == "True"
        self._has_warned = False
        if not self._is_disabled and not importlib.util.find_spec("matplotlib"):
            raise UserError(
                "a Ploter needs Matplotlib: pip install matplotlib, or set DISABLE_PLOT=True"
            )

    def append(self, title: str, step: float, value: float) -> None:
        if title not in self._curves:
            raise ValueError(f"the Ploter has no curve {title!r}; it has {list(self._curves)}")
        self._curves[title].append((step, value))

    def reset(self) -> None:
        for points in self._curves.values():
            points.clear()

    def plot(self, path: Any = None) -> None:
        """Saves the curves to `path`, or else shows them in place of the notebook cell's output."""
        if self._is_disabled:
            return
        if hasattr(path, "write"):
            path.write(self._draw("png"))
        elif path is not None:
            name = os.fsdecode(path)
            suffix = os.path.splitext(name)[1][1:].lower()
            write_output(name if suffix else f"{name}.png", self._draw(suffix or "png"))
        elif (ipython := sys.modules.get("IPython")) and ipython.get_ipython():
            display = importlib.import_module("IPython.display")
            picture = display.Image(data=self._draw("png"))
            display.clear_output(wait=True)
            display.display(picture)
        elif not self._has_warned:
            self._has_warned = True
            logger.warning("outside a notebook, Ploter.plot shows nothing; give it a file's path")

    def _draw(self, format: str) -> bytes:
        from matplotlib.figure import Figure

        axes = (figure := Figure()).add_subplot()
        curves = {title: points for title, points in self._curves.items() if points}
        lines = [axes.plot(*zip(*points, strict=True))[0] for points in curves.values()]
        if lines:
            # The titles are set afterwards, since a legend leaves out those that begin with "_".
            legend = axes.legend(lines, ["curve"] * len(lines), loc="upper left")
            for text, title in zip(legend.get_texts(), curves, strict=True):
                text.set(text=as_unicode(str(title)), parse_math=False)
        figure.savefig(picture := io.BytesIO(), format=format)
        return picture.getvalue()
