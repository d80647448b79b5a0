"""A Jupyter Server extension that saves and migrates work, and sets TCP_NODELAY for kernels.

Installing the package enables it, through `server.json`.
"""

import functools
import inspect
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

from .normalisation import (
    is_lesson,
    normalise_lesson,
    replace_views_with_stills,
    strip_progress_bars,
)
from .notebook_io import read_notebook
from .websocket import enable_no_delay
from .work import merge_saved_work, migrate_work

type ContentsModel = dict[str, Any]

MALFORMED_RECORD_ERRORS = (AttributeError, KeyError, TypeError)


def has_notebook_content(model: ContentsModel) -> bool:
    return model["type"] == "notebook" and isinstance(model.get("content"), dict)


def prepare_for_save(model: ContentsModel, path: str, contents_manager: Any, **_: Any) -> None:
    if not has_notebook_content(model):
        return
    notebook = model["content"]
    for cell in notebook.get("cells", []):
        replace_views_with_stills(cell)
    try:
        saved_notebook = read_notebook(Path(contents_manager.root_dir, path.strip("/")))
    except (OSError, ValueError):  # a new file, or an invalid one
        return
    if is_lesson(saved_notebook):
        strip_progress_bars(notebook)
        normalise_lesson(notebook)
    try:
        merge_saved_work(notebook, saved_notebook)
    except MALFORMED_RECORD_ERRORS as error:
        contents_manager.log.warning("The work record of %s was not merged: %r", path, error)


def register_migration(contents_manager: Any) -> None:
    """Migrate version 1 work when a notebook is opened, before execution clears its outputs.

    A contents manager has no hook for reading, so this wraps `get`, which may be asynchronous.
    """
    get_model = contents_manager.get

    def migrate_model(model: ContentsModel) -> ContentsModel:
        if has_notebook_content(model):
            try:
                migrate_work(model["content"])
            except MALFORMED_RECORD_ERRORS as error:
                message = "The work record of %s was not migrated: %r"
                contents_manager.log.warning(message, model["path"], error)
        return model

    async def migrate_pending_model(model: Awaitable[ContentsModel]) -> ContentsModel:
        return migrate_model(await model)

    @functools.wraps(get_model)
    def get_migrated_model(*args: Any, **kwargs: Any) -> ContentsModel | Awaitable[ContentsModel]:
        model = get_model(*args, **kwargs)
        return migrate_pending_model(model) if inspect.isawaitable(model) else migrate_model(model)

    contents_manager.get = get_migrated_model


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(prepare_for_save)
    register_migration(server.contents_manager)
    enable_no_delay(server.web_app.settings)
