from django.urls import path

from studio.run_pages import downloads, figure_views, release_views, views

urlpatterns = [
    path("runs/", views.list_runs, name="runs"),
    path("runs/<int:pk>/", views.show_run, name="run"),
    path("runs/<int:pk>/failures/", views.first_failure, name="first_failure"),
    path("runs/<int:pk>/stop/", views.stop, name="stop_run"),
    path("runs/<int:pk>/again/", views.run_again, name="rerun"),
    path("runs/<int:pk>/report/", downloads.download, name="download_run"),
    path("runs/<int:pk>/baseline/", release_views.make_baseline, name="make_baseline"),
    path("runs/<int:pk>/suggestion/", release_views.follow_suggestion, name="follow_suggestion"),
    path("runs/<int:pk>/waive/", release_views.waive, name="waive"),
    path("runs/<int:pk>/statistics/", figure_views.statistics, name="run_statistics"),
    path("runs/<int:pk>/compare/", figure_views.compare_with_earlier, name="compare_run"),
    path("runs/compare/", figure_views.compare, name="compare_runs"),
    path("runs/compare/transcripts/", figure_views.side_by_side, name="side_by_side"),
    path("waivers/<int:pk>/end/", release_views.end_waiver, name="end_waiver"),
    path("suites/<int:pk>/run/", views.new_run, name="new_run"),
    path("suites/count/", views.count_suite, name="count_suite"),
    path("scenarios/<int:pk>/warnings/", views.scenario_warnings, name="scenario_warnings"),
    path("scenarios/try/", views.try_it, name="try_it"),
    path("conversations/<uuid:pk>/", views.show_conversation, name="conversation"),
    path("conversations/<uuid:pk>/review/", views.show_conversation, name="review_one"),
    path("conversations/<uuid:pk>/again/", views.play_again, name="play_again"),
]
