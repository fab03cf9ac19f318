"""What a careful statistician looks for before fitting. It is acted on, or else asked about.

names       what a column's name suggests
codes       numbers that stand for a missing value
response    whether the response is a measurement, a class or a count
giveaways   predictors that give the response away
dependence  rows that come in groups, or in order of time
"""
