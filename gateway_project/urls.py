"""The pages. The API's routes are in api/handler.py, outside Django's middleware."""

from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("i18n/", include("django.conf.urls.i18n")),
    path("admin/", include("gateway_project.signin.urls")),
    path("admin/", admin.site.urls),
]
