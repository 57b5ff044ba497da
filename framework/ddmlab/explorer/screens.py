"""Where a figure can be shown and answer to the mouse: in a notebook, or in a window."""

from importlib.util import find_spec
from typing import Any

from matplotlib import pyplot
from matplotlib.backends import BackendFilter, backend_registry
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ddmlab.errors import UserError

_SIZE: dict[str, Any] = {"figsize": (10, 6.6), "dpi": 100, "layout": "none", "facecolor": "white"}
_NO_WINDOW = (
    "No window can be opened here. If this computer has a screen, leave MPLBACKEND unset and "
    "install a toolkit for windows: your system's package for Tk, such as python3-tk, or `pip "
    "install PySide6-Essentials`. If it has none, connect with `ssh -X`, or call `ddmlab.explore` "
    "in a Jupyter notebook."
)


class Screen:
    """This one shows nothing, though its figure can be saved."""

    def new_figure(self, title: str) -> Figure:
        return FigureCanvasAgg(Figure(**_SIZE)).figure

    def show(self, figure: Figure) -> None:
        pass


class Desktop(Screen):
    def new_figure(self, title: str) -> Figure:
        try:
            with pyplot.rc_context({"toolbar": "none"}):
                figure = pyplot.figure(**_SIZE)
        except ImportError as error:  # a toolkit was named, and cannot run
            raise UserError(_NO_WINDOW) from error
        assert figure.canvas.manager
        figure.canvas.manager.set_window_title(title)
        return figure

    def show(self, figure: Figure) -> None:
        """It returns when the window is closed, unless matplotlib is in its interactive mode."""
        pyplot.show()


class Notebook(Screen):
    """It makes a canvas of its own, so that the notebook's other plots stay as they are."""

    def new_figure(self, title: str) -> Figure:
        backend = pyplot.get_backend()
        from ipympl.backend_nbagg import Canvas, FigureManager

        pyplot.switch_backend(backend)  # which importing ipympl has changed
        canvas = Canvas(Figure(**_SIZE))
        FigureManager(canvas, 0)
        canvas.header_visible = canvas.footer_visible = canvas.toolbar_visible = False
        # An opaque figure is sent as changes, which leave traces when the browser skips some.
        canvas.figure.patch.set_alpha(0.99)
        return canvas.figure

    def show(self, figure: Figure) -> None:
        from IPython.display import display

        display(figure.canvas)


def find_screen() -> Screen:
    """The one that this process has, or an error that says what is lacking."""
    backend = pyplot.get_backend().lower()
    if any(word in backend for word in ("inline", "ipympl", "widget")):
        if not find_spec("ipympl"):
            raise UserError(
                "In a notebook, the sliders need the package ipympl. Run `%pip install ipympl`, "
                "then restart Jupyter and reload the page."
            )
        return Notebook()
    if backend in backend_registry.list_builtin(BackendFilter.NON_INTERACTIVE):
        raise UserError(_NO_WINDOW)
    return Desktop()
