"""Every setting comes from the environment. docs/settings.md describes them, and checks.py judges them."""

from datetime import timedelta

from gateway_project.environment import Environment
from gateway_project.logs import configure_logging
from gateway_project.providers.configuration import read_providers, served_models

# Before the environment file is read, because django-environ logs any line that it can't parse.
LOGGING_CONFIG = None
configure_logging()

env = Environment()
ENVIRONMENT_PROBLEMS = env.problems
MIB = 1024 * 1024

# The model
UPSTREAM_DEADLINE_SECONDS = env.seconds("UPSTREAM_DEADLINE_SECONDS", 120)
_listed_models = env.words("ALLOWED_MODELS")
UPSTREAMS = read_providers(env, _listed_models, UPSTREAM_DEADLINE_SECONDS)
ALLOWED_MODELS = _listed_models or served_models(UPSTREAMS)
GATEWAY_PLACEHOLDER_INSTRUCTION = env.flag("GATEWAY_PLACEHOLDER_INSTRUCTION", True)
GATEWAY_STREAMING = env.flag("GATEWAY_STREAMING")
GATEWAY_STREAM_STALL_SECONDS = env.seconds("GATEWAY_STREAM_STALL_SECONDS", 60)

# Callers
GATEWAY_MASKED_CALLER_TOKEN = env.text("GATEWAY_MASKED_CALLER_TOKEN")
GATEWAY_REVEAL_CALLER_TOKEN = env.text("GATEWAY_REVEAL_CALLER_TOKEN")
JWT_JWKS_URL = env.text("JWT_JWKS_URL")
JWT_ISSUER = env.text("JWT_ISSUER")
JWT_AUDIENCE = env.text("JWT_AUDIENCE")
JWT_CA_BUNDLE = env.text("JWT_CA_BUNDLE")
JWT_SUBJECT_CLAIM = env.text("JWT_SUBJECT_CLAIM", "sub")
JWT_TENANT_CLAIM = env.text("JWT_TENANT_CLAIM", "tenant")
JWT_ENTRY_POINT_CLAIM = env.text("JWT_ENTRY_POINT_CLAIM", "entry_point")
JWT_SCOPE_CLAIM = env.text("JWT_SCOPE_CLAIM", "scope")
JWT_AUDIENCE_CLAIM = env.text("JWT_AUDIENCE_CLAIM", "aud")
JWT_REVEAL_SCOPE = env.text("JWT_REVEAL_SCOPE", "pii:reveal")
JWT_TICKETS_CLAIM = env.text("JWT_TICKETS_CLAIM", "tickets")
GATEWAY_RATE_LIMIT_PER_MINUTE = env.count("GATEWAY_RATE_LIMIT_PER_MINUTE", 0, least=0)
REDIS_URL = env.text("REDIS_URL")

# One worker's limits
GATEWAY_MAX_IN_FLIGHT = env.count("GATEWAY_MAX_IN_FLIGHT", 2048)
GATEWAY_MAX_BYTES_IN_FLIGHT = env.count("GATEWAY_MAX_MIB_IN_FLIGHT", 64) * MIB
GATEWAY_READ_TIMEOUT_SECONDS = env.seconds("GATEWAY_READ_TIMEOUT_SECONDS", 15)
GATEWAY_SHUTDOWN_SECONDS = env.count("GATEWAY_SHUTDOWN_SECONDS", 30)

# Oversight
AUDIT_RETENTION_DAYS = env.count("AUDIT_RETENTION_DAYS", 365)
INVENTORY_REVIEW_DAYS = env.count("INVENTORY_REVIEW_DAYS", 365)
METRICS_TOKEN = env.text("METRICS_TOKEN")

# Telling people
GATEWAY_PUBLIC_URL = env.text("GATEWAY_PUBLIC_URL").rstrip("/")
GATEWAY_WEBHOOK_URL = env.text("GATEWAY_WEBHOOK_URL")
GATEWAY_WEBHOOK_SECRET = env.text("GATEWAY_WEBHOOK_SECRET")
GATEWAY_WEBHOOK_CA_BUNDLE = env.text("GATEWAY_WEBHOOK_CA_BUNDLE")
EMAIL_HOST = env.text("EMAIL_HOST")  # Without one, no mail is sent.
EMAIL_PORT = env.count("EMAIL_PORT", 25)
EMAIL_HOST_USER = env.text("EMAIL_HOST_USER")
EMAIL_HOST_PASSWORD = env.text("EMAIL_HOST_PASSWORD")
EMAIL_USE_TLS = env.flag("EMAIL_USE_TLS")
EMAIL_USE_SSL = env.flag("EMAIL_USE_SSL")
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.text("DEFAULT_FROM_EMAIL", "pii-gateway@localhost")

# Storage
_user_data = env.text("XDG_DATA_HOME", "~/.local/share")
DATA_DIR = env.folder("GATEWAY_DATA_DIR", f"{_user_data}/pii-gateway")
SECRET_KEY = env.secret_key("SECRET_KEY", DATA_DIR)
SECRET_KEY_IS_GENERATED = not env.text("SECRET_KEY")
SECRET_KEY_FALLBACKS = env.words("SECRET_KEY_FALLBACKS")
AUDIT_HASH_KEY = env.text("AUDIT_HASH_KEY", SECRET_KEY)
AUDIT_SEAL_KEY = env.text("AUDIT_SEAL_KEY", SECRET_KEY)
AUDIT_SEAL_KEY_FALLBACKS = env.words("AUDIT_SEAL_KEY_FALLBACKS")
if AUDIT_SEAL_KEY == SECRET_KEY:
    AUDIT_SEAL_KEY_FALLBACKS += SECRET_KEY_FALLBACKS
DATABASES = {"default": env.database("DATABASE_URL", DATA_DIR / "gateway.sqlite3")}
_database = DATABASES["default"]
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # secure_delete overwrites a deleted sample instead of leaving it in a free page.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
    }
else:
    _database["CONN_HEALTH_CHECKS"] = True
    _database["DISABLE_SERVER_SIDE_CURSORS"] = True  # They don't work behind PgBouncer.
    _database["OPTIONS"] = {
        "pool": {"min_size": 2, "max_size": 12, "timeout": 3, "reconnect_timeout": 2},
        "connect_timeout": 3,
        "tcp_user_timeout": 10_000,
        **_database.get("OPTIONS", {}),
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# The admin
DEBUG = env.flag("DEBUG")
ALLOWED_HOSTS = env.words("ALLOWED_HOSTS", "localhost,127.0.0.1,[::1]")
CSRF_TRUSTED_ORIGINS = env.words("CSRF_TRUSTED_ORIGINS")
GATEWAY_TRUSTED_PROXIES = env.networks("GATEWAY_TRUSTED_PROXIES")
GATEWAY_BEHIND_TLS_PROXY = env.flag("GATEWAY_BEHIND_TLS_PROXY")
if GATEWAY_BEHIND_TLS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SESSION_COOKIE_AGE = 12 * 3600
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
TIME_ZONE = env.time_zone("TIME_ZONE", "UTC")
USE_TZ = True

# Uploads hold raw values, so they never spool to disk.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]
FILE_UPLOAD_MAX_MEMORY_SIZE = DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * MIB
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Serves from the packages, with no collectstatic step.

# Signing in to the admin
OIDC_ISSUER = env.text("OIDC_ISSUER")
OIDC_CLIENT_ID = env.text("OIDC_CLIENT_ID")
OIDC_CLIENT_SECRET = env.text("OIDC_CLIENT_SECRET")
OIDC_SCOPES = env.text("OIDC_SCOPES", "profile,email").replace(",", " ").split()
OIDC_GROUPS_CLAIM = env.text("OIDC_GROUPS_CLAIM", "groups")
OIDC_ROLE_GROUPS = {
    "Rule owner": env.words("OIDC_RULE_OWNER_GROUPS"),
    "Approver": env.words("OIDC_APPROVER_GROUPS"),
    "Compliance": env.words("OIDC_COMPLIANCE_GROUPS"),
}
OIDC_ADMINISTRATOR_GROUPS = env.words("OIDC_ADMINISTRATOR_GROUPS")
OIDC_CA_BUNDLE = env.text("OIDC_CA_BUNDLE")
OIDC_PROXY = env.text("OIDC_PROXY")
ADMIN_PASSWORD_SIGN_IN = env.flag("ADMIN_PASSWORD_SIGN_IN", True)
ADMIN_EMERGENCY_ACCOUNT = env.text("ADMIN_EMERGENCY_ACCOUNT")
ADMIN_HELP_CONTACT = env.text("ADMIN_HELP_CONTACT")
OTP_TOTP_ISSUER = "pii-gateway"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_CALLABLE = "gateway_project.signin.lockout.locked_out_page"
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "code"]
AXES_ENABLE_ADMIN = False  # The user's own page has Unlock.
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"

ROOT_URLCONF = "gateway_project.urls"
INSTALLED_APPS = [
    # Before gateway_project.signin, which takes their pages out of the admin again.
    "django_otp",
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
    "gateway_project",
    "gateway_project.access",
    "gateway_project.audit",
    "gateway_project.golive",
    "gateway_project.notify",
    "gateway_project.signin",
    "rules",
    "rules.inventory",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "gateway_project.server.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "gateway_project.signin.policy.end_outdated_sessions",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
REST_FRAMEWORK = {"UNAUTHENTICATED_USER": None}
