//! Chooses one of a machine's devices.

use crate::error::{GpuError, Result};
use crate::{DeviceDescription, StageLimits};

/// The index of the most capable device that matches `wanted` and can run the engine.
pub(crate) fn choose(devices: &[DeviceDescription], wanted: Option<&str>) -> Result<usize> {
    if devices.is_empty() {
        return Err(GpuError::NoVulkan("no driver offers a device".into()));
    }
    let matches = |&index: &usize| match wanted.map(|wanted| (wanted, wanted.parse::<usize>())) {
        None => true,
        // A number past the last index is part of a name, such as 4070.
        Some((_, Ok(number))) if number < devices.len().max(10) => number == index,
        Some((part, _)) => devices[index].name.to_lowercase().contains(&part.to_lowercase()),
    };
    let mut candidates: Vec<usize> = (0..devices.len()).filter(matches).collect();
    if let Some(wanted) = wanted
        && candidates.is_empty()
    {
        let known: Vec<_> =
            devices.iter().enumerate().map(|(index, it)| format!("{index}: {}", it.name)).collect();
        return Err(GpuError::UnknownDevice { wanted: wanted.into(), known: known.join(", ") });
    }

    candidates.sort_by_key(|&index| devices[index].kind);
    let mut reasons = Vec::new();
    for index in candidates {
        match devices[index].shortfall() {
            None => return Ok(index),
            Some(reason) => reasons.push(format!("{} {reason}", devices[index].name)),
        }
    }
    Err(GpuError::NoDevice(reasons.join("; ")))
}

impl DeviceDescription {
    /// Why it cannot run the engine, if it cannot.
    pub fn shortfall(&self) -> Option<String> {
        if !self.is_recent {
            return Some("lacks Vulkan 1.2 with dynamic rendering".into());
        }
        if !self.can_draw {
            return Some("lacks a queue that can draw here".into());
        }
        let limits = |stage: StageLimits| {
            [
                (stage.storage_buffers, "storage buffers"),
                (stage.storage_images, "storage images"),
                (stage.sampled_images, "sampled images"),
                (stage.workgroup_threads, "threads"),
            ]
        };
        let mut pairs = limits(self.stage).into_iter().zip(limits(StageLimits::NEEDED));
        let ((allowed, what), (needed, _)) = pairs.find(|(own, needed)| own.0 < needed.0)?;
        Some(format!("allows a shader {allowed} {what}, and {needed} are needed"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::DeviceKind;

    fn device(name: &str, kind: DeviceKind) -> DeviceDescription {
        DeviceDescription { name: name.into(), kind, ..DeviceDescription::ordinary_card() }
    }

    fn laptop() -> [DeviceDescription; 3] {
        [
            device("llvmpipe", DeviceKind::Software),
            device("Intel Iris Xe", DeviceKind::Integrated),
            device("GeForce RTX 4060", DeviceKind::Discrete),
        ]
    }

    #[test]
    fn a_card_comes_first_unless_another_is_named() {
        let chosen = [None, Some("iris"), Some("0"), Some("4060")].map(|it| choose(&laptop(), it));
        assert_eq!(chosen.map(Result::unwrap), [2, 1, 0, 2]);
        assert!(choose(&laptop(), Some("radeon")).unwrap_err().to_string().contains("1: Intel"));
    }

    #[test]
    fn one_that_falls_short_is_passed_over_or_refused_with_its_limit() {
        let mut devices = laptop();
        devices[2].stage.storage_buffers = 16;
        assert_eq!(choose(&devices, None).unwrap(), 1);
        devices[1].can_draw = false;
        assert_eq!(choose(&devices, None).unwrap(), 0);

        let refusal = choose(&devices, Some("GeForce")).unwrap_err().to_string();
        assert!(refusal.contains("16 storage buffers, and 24") && refusal.contains("install"));
    }
}
