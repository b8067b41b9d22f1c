# The public log of Los Alamos National Laboratory's System 20:
#   id node component event epoch flag text
# The two message groups are joined, which gives "node status not responding".
# A few lines have no node, a command's number in its place, or a daemon's name before it.
timezone: America/Denver
catalogs: [lanl-catalog.yaml]
formats:
  - name: lanl
    pattern: '^\d+ (?:(?P<app>[a-z]+) )??(?:\d+|(?P<host>\S*)) (?P<message>\S+ \S+) (?P<time>\d{9,10}) -?\d+ ?(?P<message>.*)$'
    time_layout: unix
