"""Wraps a view in the safeguards of this package."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from rules.common.pages import double_click, expiry, garbage
from rules.common.pages.links import without_closed_links


def safeguarded(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def around(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        run, keep = partial(view, request, *args, **kwargs), getattr(view, "keep", None)
        is_post, is_signed_in = request.method == "POST", request.user.is_authenticated
        if is_post and not is_signed_in:
            expiry.on_signed_out_post(request, keep)
        with garbage.collected():
            response = double_click.once(request, run) if is_post and is_signed_in and not keep else run()
        if isinstance(response, TemplateResponse):
            response.add_post_render_callback(partial(_drop_closed_links, request))
        return response

    return around


def _drop_closed_links(request: HttpRequest, response: HttpResponse) -> None:
    response.content = without_closed_links(request, response.text)
