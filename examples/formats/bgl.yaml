# The public Blue Gene/L log of Lawrence Livermore National Laboratory:
#   label epoch date location local-time location type component level message
# The label says whether the line is an alert, so it is kept out of the message.
timezone: America/Los_Angeles
formats:
  - name: bgl
    pattern: '^\S+ \d+ \d{4}\.\d\d\.\d\d (?:NULL|UNKNOWN_LOCATION|-|(?P<host>\S+)) (?P<time>\S+) \S+ \S+ (?P<app>\S+) \S+ ?(?P<message>.*)$'
    time_layout: '2006-01-02-15.04.05.000000'
