"""The Flask app: its routes, and what every request goes through."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import urlencode

from flask import Flask, Response, abort, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException
from werkzeug.utils import secure_filename

from dataset.common.errors import InputError
from dataset.report.templates import counted, environment, stylesheet
from dataset.review import changes, views
from dataset.review.guard import protect
from dataset.review.state import Review
from dataset.tables.labels import count_labels, read_labels

_LARGEST_UPLOAD = 64 << 20
_VERSION = "Crawl-Version"  # the header with which the app's script names the crawl on its screen

Handler = Callable[[Review], ResponseReturnValue]


def create_app(review: Review) -> Flask:
    """The app for one crawl."""
    app = Flask(__name__, static_folder="assets", template_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_UPLOAD
    protect(app)
    jinja, lock = environment(review.about.origin, "dataset.review"), Lock()

    def render(name: str, /, **context: Any) -> str:
        return jinja.get_template(f"{name}.html").render(
            view=name,
            review=review,
            about=review.about,
            outdated=name != "inspector" and review.outdated(),
            arguments=request.args,
            link=url_for,
            here=_here,
            **context,
        )

    def route(path: str, name: str, handle: Handler, method: str = "GET") -> None:
        def respond() -> ResponseReturnValue:
            with lock:
                review.sync()
                if request.headers.get(_VERSION, review.version) != review.version:
                    abort(409, "The crawl has changed since this view was shown. Reload it.")
                return handle(review)

        app.add_url_rule(path, name, respond, methods=[method])

    def show(view: views.View, review: Review) -> str:
        return render(view.__name__, **view(review, request.args))

    def explain(error: Exception) -> ResponseReturnValue:
        message, status = str(error), 400 if isinstance(error, InputError) else 500
        if isinstance(error, HTTPException):
            message, status = error.description or error.name, error.code or 500
        # A request that the guard refused has no route, and learns nothing of the crawl.
        if request.endpoint and status != 403 and _VERSION not in request.headers:
            return render("error", message=message), status
        return Response(message, status, mimetype="text/plain")

    for path, view in views.PATHS.items():
        route(path, view.__name__, partial(show, view))
    route("/download", "download", _download)
    route("/correct", "correct", _correct, "POST")
    route("/load", "load", _load, "POST")
    route("/reopen", "reopen", _reopen, "POST")
    app.add_url_rule("/views.css", "styles", lambda: Response(stylesheet(), mimetype="text/css"))
    for kind in (InputError, OSError, HTTPException):
        app.register_error_handler(kind, explain)
    return app


def _here(**changed: object) -> str:
    """The present view's URL from its first screen, with some arguments changed."""
    paging = ("start", "after", "before", "shown")
    kept = {
        name: value
        for name, value in request.args.items()
        if value and name not in paging and not name.startswith("_")
    }
    return (
        f"{request.path}?{urlencode({n: v for n, v in (kept | changed).items() if v is not None})}"
    )


def _correct(review: Review) -> ResponseReturnValue:
    try:
        change = changes.Change(**request.get_json())
    except TypeError:
        raise InputError("A correction has a role, and a link or a slot.") from None
    message, undo = changes.apply(review, change)
    return {"message": message, "undo": undo and asdict(undo)}


def _load(review: Review) -> ResponseReturnValue:
    upload = request.files["labels"]
    with tempfile.TemporaryDirectory() as folder:
        upload.save(path := Path(folder, secure_filename(upload.filename or "") or "labels.csv"))
        try:
            labels = read_labels([path])
        except InputError as error:
            raise InputError(str(error).replace(str(path), path.name)) from None
    with review.files.locked():
        review.sync()
        before = review.corrections.labels
        review.files.add_labels(labels)
    replaced = sum(
        before.get(source, {}).get(link, role) != role
        for source, roles in labels.items()
        for link, role in roles.items()
    )
    message = f"Loaded {counted(count_labels(labels), 'label')}."
    if replaced:
        message += f" They overrule {counted(replaced, 'earlier correction')}."
    return Response(message, mimetype="text/plain")


def _download(review: Review) -> ResponseReturnValue:
    files = {path.name: path for path in (review.files.labels, review.files.rules) if path.exists()}
    if (name := request.args.get("name", "")) not in files:
        abort(404, "There is no such file of corrections.")
    return send_file(files[name].resolve(), as_attachment=True)


def _reopen(review: Review) -> ResponseReturnValue:
    review.reopen()
    return redirect(url_for("slots"), 303)
