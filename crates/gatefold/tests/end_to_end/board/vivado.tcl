# Stands in for Vivado: runs the script that the first argument names, and prints what it connects.
#
# It knows only the commands, options and pins that the script should use, and takes the worker's
# from the Verilog. SLACK and PERIOD in the environment are what the "routed" design has.

set pins [dict create \
    processing_system7:5.5 {DDR FIXED_IO FCLK_CLK0 FCLK_RESET0_N Data} \
    proc_sys_reset:5.0 {slowest_sync_clk ext_reset_in peripheral_aresetn} \
    axi_protocol_converter:2.1 {aclk aresetn S_AXI M_AXI}]
set files {}
set unjoined {}
set known {}

proc slurp {path} {
    set file [open $path]
    try { return [read $file] } finally { close $file }
}

# Defines a command that takes these options, with a colon if they have a value, and `count` words.
proc command {name options count {body {}}} {
    proc $name args [string map [list @options $options @count $count @body $body] {
        set words {}
        while {[llength $args]} {
            set args [lassign $args word]
            if {"$word:" in {@options}} {
                set args [lassign $args option($word)]
            } elseif {$word in {@options}} {
                set option($word) 1
            } elseif {[string match -* $word]} {
                error "unknown option $word"
            } else {
                lappend words $word
            }
        }
        if {[llength $words] ni [list @count]} { error "wrong number of arguments: $words" }
        lassign $words first second third
        @body
    }]
}

proc add_pins {cell names} {
    foreach name $names {
        lappend ::known $cell/$name
        lappend ::unjoined $cell/$name
    }
}

proc use {args} {
    foreach pin $args { set ::unjoined [lsearch -all -inline -not -exact $::unjoined $pin] }
}

command create_project {-force -part:} 2 {
    file mkdir $second
    puts "part $option(-part)"
}
command add_files {-norecurse -fileset:} 1 {
    foreach path $first {
        if {![file isfile $path]} { error "no file $path" }
        lappend ::files $path
    }
}
command create_bd_cell {-type: -vlnv: -reference:} 1 {
    if {$option(-type) eq "ip"} {
        add_pins $first [dict get $::pins [string map {xilinx.com:ip: {}} $option(-vlnv)]]
        return $first
    }
    set text [slurp [lsearch -inline $::files */$option(-reference).v]]
    foreach {_ port} [regexp -all -inline {(?:input|output) wire (?:\[\d+:0\] )?(\w+)} $text] {
        lappend ports [regsub {(_axi)_.*} $port {\1}]
    }
    add_pins $first [lsort -unique $ports]
    lappend ::known $first/s_axi/reg0
}
command set_property -dict: {1 3} {
    if {![info exists option(-dict)]} { return [puts "set $first $second"] }
    dict for {name value} $option(-dict) {
        if {$value ne 1} continue
        if {[regexp {PCW_USE_([MS]_AXI_(\w+))$} $name _ bus short]} {
            add_pins $first [list $bus ${bus}_ACLK]
            lappend ::known $first/$bus/${short}_DDR_LOWOCM
        }
        if {$name eq "CONFIG.PCW_IRQ_F2P_INTR"} { add_pins $first IRQ_F2P }
    }
}
foreach name {get_bd_pins get_bd_intf_pins get_bd_addr_spaces get_bd_addr_segs} {
    command $name {} 1 {
        if {$first ni $::known} { error "nothing is called $first" }
        return $first
    }
}
foreach name {connect_bd_net connect_bd_intf_net} {
    command $name {} 2 {
        if {$second ni $::unjoined} { error "$second has two drivers" }
        use $first $second
        puts "join $first $second"
    }
}
command make_bd_intf_pins_external {} 1 { use $first }
command assign_bd_address {-offset: -range: -target_address_space:} 1 {
    use $option(-target_address_space)
    puts "map $first [array get option -offset]"
}
command validate_bd_design {} 0 {
    if {[llength $::unjoined]} { error "not connected: $::unjoined" }
}
set started_in [pwd]
command open_run {} 1 {
    foreach folder [list $::started_in [pwd]] {
        file mkdir $folder/.Xil
        close [open $folder/.Xil/netlist w]
    }
    source [lsearch -inline $::files *.xdc]
}
command set_input_jitter {} 2 { puts "jitter $second of $::period($first)" }
command create_clock {-name: -period:} 1 { set ::period($option(-name)) $option(-period) }
command get_property {} 2 {
    if {[info exists ::env($first)]} { return $::env($first) }
    switch $first { PROGRESS { return 100% } SLACK { return 0.25 } PERIOD { return $::period($second) } }
}
command write_bitstream -force 1 { close [open $first w] }
foreach name {get_files get_runs get_clocks create_bd_design launch_runs wait_on_run} {
    command $name {} 1 { return $first }
}
foreach name {save_bd_design current_fileset current_design} { command $name {} 0 }
foreach name {report_utilization report_timing_summary report_power} { command $name -file: 0 }
command update_compile_order -fileset: 0
command generate_target {} 2
command make_wrapper {-top -import -files:} 0
command get_timing_paths {-setup -hold} 0
command get_pins {-hierarchical -filter:} 0

rename exec {}
proc exec {args} {
    if {![file isfile key.nky]} { error "no key" }
    puts "exec $args: [slurp gatefold.bif]"
    close [open gatefold.bit.bin w]
}

set argv [lassign $argv script]
source $script
