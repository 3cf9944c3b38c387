keep-going: true
show-failed-logs: true
scheduler: greedy
