<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 1024 nodes in a fat tree of two levels, which does not taper. A message takes 1 us to another
     node on its switch, 2 us to any other, and 0.3 us within its own node. -->
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-1023" speed="1Gf" core="16"
           topology="FAT_TREE" topo_parameters="2;32,32;1,32;1,1" bw="100Gbps" lat="0.5us"
           sharing_policy="SPLITDUPLEX" loopback_bw="40GBps" loopback_lat="0.3us"/>
</platform>
