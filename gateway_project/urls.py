"""The pages. The API's routes are in chat/handler.py, outside Django's middleware."""

from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from gateway_project.audit.metrics import metrics_view

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("i18n/", include("django.conf.urls.i18n")),
    path("metrics", metrics_view),
    path("admin/", admin.site.urls),
]
