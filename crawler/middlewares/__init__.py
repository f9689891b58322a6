"""The downloader middlewares: politeness and the guards, which hold under any download handler.

They read and write these keys of ``Request.meta``:

``trusted``         the request may go to a private address
``private``         set to whether it did
``addresses``       set to the host's addresses, as checked
``approved``        the walk has judged that the URL changes nothing
``resource``        keep the body, although it is not HTML
``paced``           False for a page's own scripts, which wait only for what the site asks
``robots``          the request is for a robots.txt
``list_sitemaps``   answer with the sitemaps that the origin's robots.txt names, one a line
``refused_before``  an earlier run got HTTP 403 or the like, so another is no sign of a block
``probe``           the request only tests whether the host is up
``sent``            set when the request goes to the download handler
``replay``          the request goes to a replay service
``capture``         what an archive holds for the URL
"""
