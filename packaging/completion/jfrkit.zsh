#compdef jfr2flame jfrkit
# It asks the program's --help, so it is never out of date.

local line text MATCH MBEGIN MEND
local -a command specs match mbegin mend
command=(${~words[1]})

if [[ $service == jfrkit ]]; then
  if (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then
    for line in ${(f)"$($command --help 2>/dev/null)"}; do
      [[ $line =~ '^  ([a-z]+)  +(.*)' ]] && specs+=("$match[1]:$match[2]")
    done
    _describe command specs
    return
  elif (( CURRENT > 2 )); then
    command+=($words[2])
    shift words
    (( CURRENT-- ))
  fi
fi

# Join each option's wrapped lines, then take its letter, name, value and first sentence.
text="$($command --help 2>/dev/null)"
for line in ${(f)${text//$'\n'        /  }}; do
  [[ $line =~ '^  (-.)?,? +(--[a-z0-9-]+)( [^ ]+)?  +(.*)' ]] || continue
  text=${${${(j: :)=match[4]}%%. *}//(#m)[][\\]/\\$MATCH}
  text="[$text]${match[3]:+:${${match[3]# }//:/\\:}:_files}"
  specs+=("*$match[2]$text" ${match[1]:+"*$match[1]$text"})
done
_arguments $specs '*:file:_files'
