"""The page's API, a module for each view. An answer is JSON, with its part of the page as HTML."""

from patternner.review.page.api import drafts, lists, names, repairs, rules, scores, texts

BLUEPRINTS = (rules.api, drafts.api, texts.api, scores.api, lists.api, repairs.api, names.api)
