// The parts of a Zynq-7000 that Renode lacks: the fabric, its configuration port, and the system
// registers that give it a clock. Offsets and bits are those of AMD's manual, UG585.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.Bus;
using Antmicro.Renode.Peripherals.Timers;

namespace Antmicro.Renode.Peripherals.Gatefold
{
    // The system-level control registers, as a boot loader leaves them. They only hold values.
    public class SystemControl : IDoubleWordPeripheral, IKnownSize
    {
        public SystemControl(uint crystalHz)
        {
            this.crystalHz = crystalHz;
            Reset();
        }

        public long Size => 0x1000;

        // Whether the fabric has its clock, is out of reset, and has its level shifters on.
        public bool FabricCanAnswer =>
            (ReadDoubleWord(FabricClockThrottle) & 1) == 0
            && (ReadDoubleWord(FabricResets) & 1) == 0
            && ReadDoubleWord(LevelShifters) == 0xf;

        public void Reset()
        {
            locked = true;
            uint Pll(double hz) => (uint)Math.Round(hz / crystalHz) << 12;
            values = new Dictionary<long, uint>
            {
                [0x100] = Pll(1300e6), // The CPU's PLL.
                [0x104] = Pll(1050e6), // The memory's.
                [0x108] = Pll(1000e6), // The PLL for I/O, from which the fabric's clock comes.
                [0x10c] = 0x3f, // All three are locked.
                [0x120] = 0x1f000200, // The CPU runs at half of its PLL's rate.
                [0x124] = 0x0c200003, // The memory's clocks.
                [0x12c] = 0x01ffcccd, // The peripherals' bus clocks are on.
                [0x154] = 0x00000a03, // The UARTs' clock.
                [0x168] = 0x00000501, // The configuration port's.
                [0x170] = 0x00101800, // The fabric's.
                [0x1c4] = 1, // The CPU's clocks are in the ratio 6:2:1.
                [0x530] = 0x23727093, // The IDCODE of an xc7z020.
            };
        }

        public uint ReadDoubleWord(long offset) => values.GetValueOrDefault(offset);

        public void WriteDoubleWord(long offset, uint value)
        {
            if(offset == 0x4 && value == 0x767b)
            {
                locked = true;
            }
            else if(offset == 0x8 && value == 0xdf0d)
            {
                locked = false;
            }
            else if(!locked)
            {
                values[offset] = value;
            }
        }

        private const long FabricClockThrottle = 0x178, FabricResets = 0x240, LevelShifters = 0x900;

        private readonly uint crystalHz;
        private Dictionary<long, uint> values;
        private bool locked;
    }

    // The device configuration interface, as far as the kernel's FPGA manager uses it.
    public class ConfigurationPort : IDoubleWordPeripheral, IKnownSize
    {
        public ConfigurationPort(IMachine machine, Fabric fabric)
        {
            this.machine = machine;
            this.fabric = fabric;
        }

        public long Size => 0x100;

        public GPIO IRQ { get; } = new GPIO();

        public void Reset()
        {
        }

        public uint ReadDoubleWord(long offset) => offset switch
        {
            Control => control,
            // This bit comes back at once if it is cleared while the fabric is configured.
            Events => events | (fabric.IsConfigured ? Configured : 0),
            Mask => mask,
            Status => QueueEmpty | ((control & NotProgram) != 0 ? Initialised : 0),
            _ => 0,
        };

        public void WriteDoubleWord(long offset, uint value)
        {
            switch(offset)
            {
            case Control:
                control = value;
                if((value & NotProgram) == 0)
                {
                    received.SetLength(0);
                    fabric.Clear();
                }
                break;
            case Events: events &= ~value; break;
            case Mask: mask = value; break;
            case Source: source = value; break;
            case SourceWords: words = value; break;
            case DestinationWords: Transfer(); break;
            }
            IRQ.Set((events & ~mask) != 0);
        }

        // The port reads little-endian words, and a .bit file holds them big-endian.
        private void Transfer()
        {
            var bytes = machine.SystemBus.ReadBytes(source & ~3u, 4 * (int)words);
            for(var at = 0; at < bytes.Length; at += 4)
            {
                Array.Reverse(bytes, at, 4);
            }
            received.Write(bytes);
            events |= TransferDone;
            var isLast = (source & 3) == 1;
            if(isLast)
            {
                events |= AllTransfersDone;
                fabric.Configure(received.ToArray());
            }
        }

        private const long Control = 0x0, Events = 0xc, Mask = 0x10, Status = 0x14;
        private const long Source = 0x18, SourceWords = 0x20, DestinationWords = 0x24;
        private const uint NotProgram = 1 << 30, QueueEmpty = 1 << 30, Initialised = 1 << 4;
        private const uint TransferDone = 1 << 13, AllTransfersDone = 1 << 12, Configured = 1 << 2;

        private readonly IMachine machine;
        private readonly Fabric fabric;
        private readonly MemoryStream received = new MemoryStream();
        private uint control, events, source, words, mask = uint.MaxValue;
    }

    // The fabric, behind the port GP0. Its RTL runs in another process, whose source describes the
    // requests: crates/gatefold-device/examples/renode_fabric.rs.
    public class Fabric : IDoubleWordPeripheral, IKnownSize
    {
        public Fabric(IMachine machine, SystemControl system, string program, string projects)
        {
            this.machine = machine;
            this.system = system;
            simulator = Process.Start(new ProcessStartInfo(program, new[] { projects })
            {
                RedirectStandardInput = true,
                RedirectStandardOutput = true,
            });
            clock = new LimitTimer(machine.ClockSource, StepsPerSecond, this, "clock", limit: 1,
                eventEnabled: true);
            clock.LimitReached += () => Ask("run");
        }

        public long Size => 0x1000;

        public GPIO IRQ { get; } = new GPIO();

        public bool IsConfigured { get; private set; }

        public void Reset()
        {
        }

        public uint ReadDoubleWord(long offset) => Access($"read {offset}");

        public void WriteDoubleWord(long offset, uint value) => Access($"write {offset} {value}");

        public void Clear()
        {
            IsConfigured = clock.Enabled = false;
            IRQ.Unset();
        }

        public void Configure(byte[] bitstream) =>
            IsConfigured = Ask($"configure {Convert.ToHexString(bitstream)}") != 0;

        private uint Access(string request)
        {
            if(!IsConfigured || !system.FabricCanAnswer)
            {
                Fail($"`{request}` would hang a real Zynq, as the fabric cannot answer");
            }
            return Ask(request);
        }

        private uint Ask(string request)
        {
            lock(simulator)
            {
                simulator.StandardInput.WriteLine(request);
                while(true)
                {
                    var answer = simulator.StandardOutput.ReadLine()?.Split(' ');
                    switch(answer?[0])
                    {
                    case "fetch":
                        var bytes = machine.SystemBus.ReadBytes(ulong.Parse(answer[1]), int.Parse(answer[2]));
                        simulator.StandardInput.WriteLine(Convert.ToHexString(bytes));
                        break;
                    case "store":
                        machine.SystemBus.WriteBytes(Convert.FromHexString(answer[2]), ulong.Parse(answer[1]));
                        break;
                    case "done":
                        IRQ.Set(bool.Parse(answer[2]));
                        clock.Enabled = bool.Parse(answer[3]);
                        return uint.Parse(answer[1]);
                    default:
                        Fail("the fabric's simulator has stopped");
                        break;
                    }
                }
            }
        }

        private static void Fail(string why)
        {
            Console.Error.WriteLine($"error: {why}");
            Process.GetCurrentProcess().Kill();
        }

        // The fabric then runs at 1 MHz, so the driver has to wait for it.
        private const uint StepsPerSecond = 1000;

        private readonly IMachine machine;
        private readonly SystemControl system;
        private readonly Process simulator;
        private readonly LimitTimer clock;
    }
}
