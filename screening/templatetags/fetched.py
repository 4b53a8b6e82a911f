from django import template

from reviews.sources.facts import is_retracted
from screening.outside.fetched import marks_on, retraction_source

register = template.Library()
register.filter(is_retracted)
register.filter(marks_on)
register.filter(retraction_source)
