"""Scrapy's settings. Change one with ``-s NAME=VALUE``; ``crawler.configuration`` checks them."""

import sys

BOT_NAME = "linkroles"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.scrapy_commands"

USER_AGENT = "linkroles/0.2 (research crawler that labels links; obeys robots.txt)"
ROBOTSTXT_USER_AGENT = BOT_NAME
ROBOTSTXT_OBEY = True
COOKIES_ENABLED = False
REFERER_ENABLED = False
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

DOWNLOAD_DELAY = 1.0
DOWNLOAD_DELAY_JITTER = 0
REPLAY_DELAY = 5.0
REPLAY_MAX_DAYS = 365  # between the date asked for and a capture's
RENDER_TIMEOUT = 10
UNPACED_SLOT = "unpaced"
CONCURRENT_REQUESTS = 256  # most of them wait for their host's delay
CONCURRENT_REQUESTS_PER_DOMAIN = 64  # the `walkers` option is what limits a host
RESPONSE_MAX_ACTIVE_SIZE = 0  # the walk requests no more than it has room for
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"  # the walk balances the hosts
SCHEDULER_MEMORY_QUEUE = "scrapy.squeues.FifoMemoryQueue"

DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = 20 << 20
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_FAIL_ON_DATALOSS = False  # a body that broke off is retried, then marked `partial`
DNS_TIMEOUT = 15
COMPRESSION_MAX_ENCODINGS = 3
REDIRECT_MAX_TIMES = 10
RETRY_GIVE_UP_LOG_LEVEL = "INFO"
HTTPCACHE_IGNORE_HTTP_CODES = [401, 403, 408, 429, 500, 502, 503, 504]  # these may pass
DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS = True

TWISTED_REACTOR_ENABLED = False
ASYNCIO_EVENT_LOOP = None if sys.platform == "win32" else "uvloop.Loop"

DOWNLOAD_HANDLERS = {
    **dict.fromkeys(["http", "https"], "crawler.http.handler.LenientHandler"),
    **dict.fromkeys(["data", "file", "ftp", "ftps", "s3"], None),
}
DOWNLOADER_MIDDLEWARES = {
    "crawler.middlewares.archive.ArchiveMiddleware": 5,
    "crawler.replay.middleware.ReplayMiddleware": 10,
    "crawler.rendering.middleware.RenderingMiddleware": 20,
    "crawler.middlewares.state.StateMiddleware": 60,
    "crawler.middlewares.addresses.AddressMiddleware": 70,
    "crawler.middlewares.robots.RobotsMiddleware": 100,
    "crawler.middlewares.outages.OutageMiddleware": 555,
    "crawler.middlewares.refusals.RefusalMiddleware": 585,
    "crawler.middlewares.bodies.BodyMiddleware": 595,
    "crawler.middlewares.credentials.CredentialsMiddleware": 710,
    "crawler.middlewares.politeness.PolitenessMiddleware": 10_000,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    # The walk checks the scope, and takes each redirect as a step that passes every check.
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
}
SPIDER_MIDDLEWARES = {
    # These would drop a URL without a row, and a walker's next request is no child of the last
    # response. The walk itself keeps to DEPTH_LIMIT and URLLENGTH_LIMIT.
    "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
    "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
    "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
    "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
}
ITEM_PIPELINES = {"crawler.pipelines.CrawlPipeline": 1000}
EXTENSIONS = {"crawler.middlewares.hosts.Hosts": 0}

LOG_LEVEL = "ERROR"
LOG_VERSIONS: list[str] = []
