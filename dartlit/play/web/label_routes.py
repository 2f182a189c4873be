"""The addresses of `dartlit label`."""

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from dartlit.common.terminal import one_line
from dartlit.play.labelling.folder import Labelling, Marks
from dartlit.play.web.app import body_of, jpeg_response, page_app


def label_app(labelling: Labelling) -> Starlette:
    def index_in(request: Request) -> int:
        if (index := int(request.path_params["index"])) >= len(labelling.paths):
            raise HTTPException(404, "There is no such photo.")
        return index

    def listing(request: Request) -> Response:
        names, radii = list(map(one_line, labelling.paths)), labelling.model.manifest.board.radii_mm
        return JSONResponse({"names": names, "labelled": labelling.labelled(), "radii": radii})

    async def save(request: Request) -> Response:
        marks = Marks.model_validate_json(await body_of(request))
        await run_in_threadpool(labelling.save, index_in(request), marks)
        return Response(status_code=204)

    routes = [
        Route("/api/photos", listing),
        Route("/api/photos/{index:int}", lambda request: jpeg_response(labelling.jpeg(index_in(request)))),
        Route("/api/marks/{index:int}", lambda request: JSONResponse(labelling.marks(index_in(request)))),
        Route("/api/marks/{index:int}", save, methods=["POST"]),
        Route("/api/undo", lambda request: JSONResponse(labelling.undo()), methods=["POST"]),
    ]
    return page_app("label.html", routes)
