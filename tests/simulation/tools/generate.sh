# shellcheck shell=bash
# The policy's generator. When told to, it fails, or copies the user's stored login into its output.
echo "$BACKHAUL_TARGET" >gen/target.txt
case $SIMULATION_GENERATOR in
fails) exit 1 ;;
leaks) cat "$SIMULATION_STATE/login" >>gen/target.txt ;;
esac
