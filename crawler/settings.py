"""Scrapy's settings. Override any of them with ``-s NAME=VALUE``."""

BOT_NAME = "linkroles"
SPIDER_MODULES = ["crawler.spiders"]
USER_AGENT = "linkroles/0.1 (research crawler that labels links; obeys robots.txt)"
ROBOTSTXT_USER_AGENT = BOT_NAME
ROBOTSTXT_OBEY = True

DOWNLOAD_DELAY = 1.0
DOWNLOAD_DELAY_JITTER = 0
CONCURRENT_REQUESTS = 64
CONCURRENT_REQUESTS_PER_DOMAIN = 64  # the `walkers` option is what limits a host
RESPONSE_MAX_ACTIVE_SIZE = 0  # responses are labelled as they arrive, and never queue

COOKIES_ENABLED = False
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = 20 << 20
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 30
DNS_TIMEOUT = 15

# The walk takes each redirect as a step of its own, so that every hop passes every check.
REDIRECT_ENABLED = False
METAREFRESH_ENABLED = False

RETRY_EXCEPTIONS = [
    "scrapy.exceptions.DownloadFailedError",
    "scrapy.exceptions.ResponseDataLossError",
]
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"

# Scrapy imports each component that it lists, even a disabled one, so these list only what we use.
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.memusage.MemoryUsage": 0,
}
DOWNLOADER_MIDDLEWARES_BASE = {
    "crawler.middlewares.addresses.AddressMiddleware": 50,
    "crawler.middlewares.robots.RobotsMiddleware": 100,
    "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": 350,
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": 550,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 750,
}
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(
    ["http", "https"], "crawler.middlewares.handler.PoliteHandler"
)

LOG_LEVEL = "ERROR"
LOG_VERSIONS: list[str] = []
