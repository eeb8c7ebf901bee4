from django.apps import AppConfig


class Accounts(AppConfig):
    name = "studio.accounts"

    def ready(self) -> None:
        from allauth.mfa.signals import authentication_failed
        from django.contrib.auth.signals import user_logged_in, user_login_failed

        from studio.accounts import setup, sign_ins
        from studio.workspaces.models import superuser_created

        user_logged_in.connect(sign_ins.signed_in)
        user_login_failed.connect(sign_ins.wrong_password)
        authentication_failed.connect(sign_ins.wrong_code)
        superuser_created.connect(setup.make_owner)
