from django.contrib import admin
from django.urls import path

from gateway_project.signin import views

urlpatterns = [
    path("sso/", views.start_sign_on, name="start_sign_on"),
    path("sso/callback/", views.finish_sign_on, name="finish_sign_on"),
    path("second-factor/", admin.site.admin_view(views.own_second_factor), name="second_factor"),
]
