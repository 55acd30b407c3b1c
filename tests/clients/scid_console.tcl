# Scid itself, pointed at 127.0.0.1. Each line of standard input is run as Tcl, and answered.
lassign $argv given(scid) given(port) given(name) given(password)
set argv -fast
set argc 1
source $given(scid)

# Nobody is there to answer a dialog box.
proc tk_messageBox {args} {
  puts "dialog [string map {\n { }} [dict get $args -message]]"
  return yes
}

proc answerRequest {} {
  if {[gets stdin request] < 0} exit
  catch $request answer
  puts "answer [string map {\n { }} $answer]"
}

fconfigure stdout -buffering line
fileevent stdin readable answerRequest

set ::fics::server 127.0.0.1
set ::fics::port_fics $given(port)
set ::fics::login $given(name)
set ::fics::password $given(password)
::fics::config
.ficsConfig.fbuttons.connect invoke
