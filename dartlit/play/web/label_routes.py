"""The addresses of `dartlit label`."""

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from dartlit.common.terminal import one_line
from dartlit.play.labelling.folder import Edit, Labelling
from dartlit.play.labelling.next_steps import training_commands
from dartlit.play.web.app import body_of, jpeg_response, page_app


def label_app(labelling: Labelling) -> Starlette:
    def listing(request: Request) -> Response:
        labelled = labelling.labelled()
        photos = [
            {"id": photo, "name": one_line(path), "is_labelled": photo in labelled}
            for photo, path in labelling.paths.items()
        ]
        radii, commands = labelling.model.manifest.board.radii_mm, training_commands(labelling.folder)
        return JSONResponse({"photos": photos, "radii": radii, "commands": list(map(one_line, commands))})

    async def save(request: Request) -> Response:
        edit, path = Edit.model_validate_json(await body_of(request)), request.path_params
        return JSONResponse(
            {"revision": await run_in_threadpool(labelling.save, path["id"], edit, path["tab"])}
        )

    def undo(request: Request) -> Response:
        return JSONResponse({"photo": labelling.undo(request.path_params["tab"])})

    routes = [
        Route("/api/photos", listing),
        Route("/api/photos/{id}", lambda request: jpeg_response(labelling.jpeg(request.path_params["id"]))),
        Route("/api/points/{id}", lambda request: JSONResponse(labelling.points(request.path_params["id"]))),
        Route("/api/tabs/{tab}/points/{id}", save, methods=["POST"]),
        Route("/api/tabs/{tab}/undo", undo, methods=["POST"]),
    ]
    return page_app("label.html", routes)
