from django.urls import path

from studio.audit import views

urlpatterns = [path("audit/", views.audit_log, name="audit_log")]
