# Processors, memory, buses, networks and GPUs. Errors that the hardware corrects come in
# floods that nodes survive, so they have a class but no label.
rules:
  - class: mce
    label: error
    phrases:
      - ["[Hardware Error]: CPU #: Machine Check Exception: *", "CPU #: Machine Check Exception"]
      - ["[Hardware Error]: RIP !INEXACT!", "RIP !INEXACT!"]
      - "[Hardware Error]: Machine check: Processor context corrupt"
      - ["corrected DIMM memory error count exceeded threshold", "^corrected Socket memory error count exceeded"]
      - "Uncorrected hardware memory error in user-access"
      - "MCE: Killing * due to hardware memory corruption"
      - "Memory failure: *: Sending SIGBUS to"
      - "EDAC MC#: # UE *"
      - "socket # reports MCERR"
      - "socket # reports IERR"
      - "socket # reports CATERR"
    match:
      - "[Hardware Error]: *Uncorrect"
      - "[Hardware Error]: *Deferred error"
      - "[Hardware Error]: *fatal"
      - "Uncorrect* memory error"
      - "Memory failure: "
      - "EDAC * UE "
  - class: mce
    phrases:
      - ["[Hardware Error]: Machine check events logged", "Machine check events logged"]
      - "[Hardware Error]: CPU #: Machine Check: *"
      - "[Hardware Error]: PROCESSOR * TIME *"
      - "[Hardware Error]: TSC #"
      - "mce_notify_irq: # callbacks suppressed"
      - ["CPU #: MCE threshold of * exceeded", "MCE threshold of"]
      - "CPU #: logged # bank# correctable MCEs"
      - "Corrected memory errors on page *"
      - "SOCKET:# CHANNEL:* DIMM:*"
      - "Running trigger `page-error-trigger'"
      - "EDAC MC#: # CE *"
      - "CMCI storm detected"
    match:
      - "[Hardware Error]"
      - "^mce: "
      - "mcelog"
      - "EDAC * error"
      - "soft offline"

  # The number after Xid is the meaning.
  - class: gpu
    label: error
    phrases:
      - ["NVRM: Xid (*): {code},", "NVRM: Xid (*): {code}"]
      - ["nvidia-nvswitch#: SXid (*): {code},", "SXid (*): {code},"]
      - ["GPU has fallen off the bus", "fallen off the bus"]
      - "NVRM: *RmInitAdapter failed"
      - "amdgpu*GPU reset begin"
      - "amdgpu*GPU reset(#) failed"
      - "amdgpu*ring * timeout"
      - "amdgpu*uncorrectable hardware error"
      - "amdgpu*qcm fence wait loop timeout expired"
    match:
      - "amdgpu*GPU hang"
      - "amdgpu*GPU Recovery Failed"
      - "amdgpu*ASIC reset failed"
      - "amdgpu*ERROR"
      - "amdgpu*failed"
      - "NVRM: *fatal"
      - "NVRM: *uncorrectable"
      - "NVRM: *failed"
      - "GPU HANG: "
  - class: gpu
    phrases:
      - "amdgpu*retry page fault"
      - "amdgpu*page fault"
      - "amdgpu* in process * pid #"
      - "amdgpu*correctable hardware error"
    match: ["NVRM: ", "amdgpu", "nvidia-nvswitch", "nvidia-uvm", "kfd kfd:"]

  - class: slingshot
    label: error
    phrases: "CXI_EVENT_LINK_DOWN"
    match:
      - "C_EC_CRIT"
      - "C_EC_UNCOR"
      - "Retry handler not running"
      - "Failed to start CXI Retry Handler"
  - class: slingshot
    match:
      - "C_EC_TRNSNT"
      - "C_EC_DEGRD"
      - "C_EC_BADCON"
      - "C_EC_COR"
      - "CXI_EVENT"
      - "cxi_core"
      - "cxi_ss#"
      - "cxi_eth"
      - "cxi#[hsn#]"
      - "cxi_rh["
      - "^RH: "
      - "kfi_cxi"
      - "kfilnd"
      - "^hsn#: "
      - "pause too long detected"
      - "flow control pause for too long"

  - class: hardware
    label: error
    phrases:
      - "HWERR[*]:{code}:HAL Completion Timeout"
      - "LNet: Quiesce start: critical hardware error"
      - "LNet: Quiesce complete: critical hardware error"
      - "LNet: critical hardware error: resetting all resources"
      - "[gsockets] debug *: critical hardware error: Waiting for # threads to pause"
      - "AER: Multiple Uncorrected (Fatal) error"
      - "AER: Multiple Uncorrected (Non-Fatal) error"
      - "AER: Uncorrected (Fatal) error"
      - "AER: Uncorrected (Non-Fatal) error"
      - ["PCIe Bus Error: severity=Uncorrected (Fatal)", "PCIe Bus Error: severity=Uncorrectable (Fatal)"]
      - ["PCIe Bus Error: severity=Uncorrected (Non-Fatal)", "PCIe Bus Error: severity=Uncorrectable (Non-Fatal)"]
      - "NMI received for unknown reason"
      - "Debug NMI detected on CPU #"
    match:
      - "HWERR[*]:{code}:*Uncorrect"
      - "critical hardware error"
      - "severity=Uncorrect"
      - "AER: *Uncorrect"
      - "AER: *recovery failed"
      - "DPC: containment event"
      - "NMI: PCI system error"
      - "NMI: IOCK error"
      - "critical temperature reached"
      - "node heartbeat fault"
      - "controller is down; will reset"
  - class: hardware
    phrases:
      - "HWERR[*]:{code}:*"
      - ["AER: Multiple Corrected error received", "AER: Multiple Correctable error"]
      - ["AER: Corrected error received", "AER: Correctable error"]
      - ["PCIe Bus Error: severity=Corrected", "PCIe Bus Error: severity=Correctable"]
      - "device [*] error status/mask=*"
      - ["[*] Bad TLP", "] BadTLP"]
      - ["[*] Bad DLLP", "] BadDLLP"]
      - "[*] Replay Timer Timeout"
      - "LNet: Quiesce start: hardware quiesce"
      - "LNet: Quiesce complete: hardware quiesce"
      - "LNet: successful reset of all hardware resources"
      - ["LNet: No gnilnd traffic received from *", "No gnilnd traffic received from *"]
      - "LNet: could not send to * due to connection setup failure"
      - "LNet: *kgnilnd_reaper_dgram_check()*"
      - "LNet: *kgnilnd_tx_done()) $$ error *"
      - "ipogif_rx_irq:Bad RX packet"
      - "temperature above threshold, cpu clock throttled"
    match:
      - "PCIe Bus Error"
      - " AER: "
      - "hardware quiesce"
      - "(gnilnd"
      - "NETDEV WATCHDOG"
      - "IO_PAGE_FAULT"
