# Completion for muster in fish.
function __muster_offers
    set -l typed (commandline -ct)
    set -l offers (muster completion --next -- (commandline -opc) "$typed" 2>/dev/null)
    if contains -- :files $offers
        __fish_complete_path "$typed"
    else
        string join \n -- $offers
    end
end
for program in muster eacctview fly fly.py
    complete -c $program -f -a '(__muster_offers)'
end
