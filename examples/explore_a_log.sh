#!/bin/sh
# From a file to its findings and its report, with only curl and jq:
#   sh explore_a_log.sh run1.csv
set -eu
file=${1:-run1.csv}

api() {
    route=$1
    shift
    # The token goes through a pipe, as other users can see a command's arguments.
    echo "Authorization: Bearer $ATTRACTORY_TOKEN" |
        curl --silent --show-error --header @- "$ATTRACTORY_URL/v1/$route" "$@"
}

# A field of the reply, or else the server's explanation.
field() {
    jq --exit-status --raw-output "if .detail then .detail + \"\n\" | halt_error else $1 end"
}

name=$(jq --null-input --raw-output --arg name "${file##*/}" '$name | @uri')
data=$(api "datasets?name=$name" --globoff --request POST --upload-file "$file" | field .id)
job=$(api analyses/explore --data "{\"input\": \"$data\"}" | field .id)

status=queued
while [ "$status" = queued ] || [ "$status" = running ]; do
    status=$(api "jobs/$job?wait=30" | field .status)
done

api "jobs/$job/result" | field '.values.findings[]'
api "jobs/$job/report.html" --fail --output report.html
