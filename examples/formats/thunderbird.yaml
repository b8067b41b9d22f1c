# The public Thunderbird log of Sandia National Laboratories:
#   label epoch date host month day time source tag[pid]: message
# The label says whether the line is an alert, so it is kept out of the message.
timezone: America/Los_Angeles
formats:
  - name: thunderbird
    pattern: '^\S+ (?P<time>\d{9,10}) \d{4}\.\d\d\.\d\d (?P<host>\S+) \w{3} +\d+ [\d:]{8} \S+ ?(?:(?P<app>[^\s\[:]+)(?:\[(?P<pid>\d+)\])?:(?: |$))?(?P<message>.*)$'
    time_layout: unix
