"""This project's commands for the ``scrapy`` tool."""
